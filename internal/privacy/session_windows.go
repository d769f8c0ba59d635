package privacy

// session is no shell's, since Windows has no sessions of this kind.
func session() int { return -1 }
