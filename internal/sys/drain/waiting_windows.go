package drain

import "os"

func readWaiting(*os.File, []byte) int { return 0 }
