package privacy

// sessionID matches no shell's process id, since Windows has no sessions of this kind.
func sessionID() int { return -1 }
