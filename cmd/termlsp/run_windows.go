package main

import "os"

// resizes never fires: Windows has no signal for it.
func resizes() <-chan os.Signal { return nil }

func inForeground(*os.File) bool { return true }
