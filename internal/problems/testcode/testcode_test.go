package testcode

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const python = `import pytest
class TestA:
    def test_same(self):
        check(1)

@pytest.mark.skipif(
    slow, reason="x")
class TestB:
    def test_same(self):
        text = """
at the margin
"""
        check(2)

    def test_twice(self):
        check(3)
        check(4)
        pytest.skip()
`

const script = `describe('cart', () => {
  it('adds', () => {
    check(1);
  });
  it.only("only adds", () => {});
  it('doesn\'t add "\\"', () => {});
});
`

const goTests = `func (s *suite) helper() {
	t.Error()
}
func TestA(t *testing.T) {
	t.Run("one item", func(t *testing.T) {
		check(t)
	})
	t.Run("two", func(t *testing.T) { check(t) })
}
`

func TestFindingATest(t *testing.T) {
	for _, c := range []struct {
		source, test string
		block        Block
		call, skips  int
	}{
		{python, "TestA::test_same[1.5]", Block{2, 3}, 3, 0},
		{python, "mod.TestB.test_same (i=2)", Block{8, 12}, 12, 1},
		{python, "TestB::test_twice", Block{14, 17}, 14, 2},
		{script, "cart › adds", Block{1, 2}, 2, 1},
		{script, "cart only adds", Block{4, 4}, 4, 0},
		{script, `cart doesn't add "\"`, Block{5, 5}, 5, 1},
		{goTests, "TestA/one_item", Block{3, 7}, 5, 0},
		{goTests, "TestA/unnamed", Block{3, 7}, 3, 0},
	} {
		for _, lineEnd := range []string{"\n", "\r\n"} {
			f := New(strings.ReplaceAll(c.source, "\n", lineEnd))
			block, found := f.Find(c.test)
			if call, skips := f.Call(block, c.test, "check"), f.Skips(c.test); !found || block != c.block || call != c.call || skips != c.skips {
				t.Errorf("%s: found %v at %v, with the call at %d and %d skips", c.test, found, block, call, skips)
			}
		}
	}
	if got := New(goTests).FunctionAt(1); got != "helper" {
		t.Errorf("the function is %q", got)
	}
}

func TestFilesOfTests(t *testing.T) {
	for want, paths := range map[bool]string{
		true:  "a_test.go tests/util.py test_a.py conftest.py a.spec.ts src/__tests__/a.js src/test/java/A.java CartTest.kt",
		false: "latest.go contest/a.py src/attest.js Test.java",
	} {
		for path := range strings.FieldsSeq(paths) {
			if IsTestFile(path) != want {
				t.Errorf("%s: got %v", path, !want)
			}
		}
	}
}

func TestWhatIsFoundLiesInTheFile(t *testing.T) {
	lines := strings.Split(python+script+goTests, "\n")
	rapid.Check(t, func(t *rapid.T) {
		f := New(strings.Join(rapid.SliceOf(rapid.SampledFrom(lines)).Draw(t, "lines"), "\n"))
		test := rapid.SampledFrom([]string{"", "[", "test_same", "cart adds", "TestA/two"}).Draw(t, "test")
		block, found := f.Find(test)
		call := f.Call(block, test, "check")
		if found && (block.Last >= len(f.Lines) || !block.Holds(call)) || f.Skips(test) < 0 {
			t.Fatalf("%v and the call at %d, in %d lines", block, call, len(f.Lines))
		}
	})
}
