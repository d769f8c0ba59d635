package history

// mayCreateIn cannot tell without making a file, and so takes it that one could be made.
func mayCreateIn(string) error { return nil }
