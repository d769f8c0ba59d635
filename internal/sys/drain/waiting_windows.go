package drain

import "os"

func readAvailable(*os.File, []byte) int { return 0 }
