package fuzzy

import "testing"

func TestLikelyTyposRankFirst(t *testing.T) {
	for _, c := range []struct{ typed, meant, rival string }{
		{"gti", "git", "gt"},
		{"gut", "git", "gat"},
		{"GIT", "git", "GET"},
		{"docker_build", "docker-build", "docker_built"},
		{"comit", "commit", "comet"},
		{"lls", "ls", "lld"},
	} {
		if got := Nearest(c.typed, []string{c.rival, c.meant}); got != c.meant {
			t.Errorf("Nearest(%q) = %q, want %q", c.typed, got, c.meant)
		}
	}
}

func TestDistance(t *testing.T) {
	for _, c := range []struct {
		typed, meant string
		want         float64
	}{{"", "", 0}, {"é日", "é日", 0}, {"ab", "ba", costSwap}, {"a", "s", costNeighbour}, {"a", "p", CostEdit}, {"", "a", CostDropped}} {
		if got := Distance(c.typed, c.meant); got != c.want {
			t.Errorf("Distance(%q, %q) = %v, want %v", c.typed, c.meant, got, c.want)
		}
	}
}

func TestClassify(t *testing.T) {
	for want, pairs := range map[Typo][][2]string{
		SameLetters:   {{"gti", "git"}, {"Git-", "git"}, {"gitt", "git"}, {"comit", "commit"}, {"shh", "ssh"}},
		OneKeyOff:     {{"gut", "git"}, {"mkdr", "mkdir"}, {"grwep", "grep"}, {"mc", "mv"}, {"", "a"}},
		VowelOrEndKey: {{"get", "git"}, {"pithon", "python"}, {"lsd", "ls"}},
		OtherLetters:  {{"ko", "go"}, {"cdk", "cd"}, {"mage", "make"}, {"xmake", "make"}, {"dokcre", "docker"}},
	} {
		for _, pair := range pairs {
			if got := Classify(pair[0], pair[1]); got != want {
				t.Errorf("Classify(%q, %q) = %v, want %v", pair[0], pair[1], got, want)
			}
		}
	}
}
