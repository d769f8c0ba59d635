package testcode

import "testing"

const java = `@DisplayName("A cart")
class CartTest {
  @Test @DisplayName("works") @Tag("void class A") void works() {}

  @DisplayName("adds (\"net\")")
  @ParameterizedTest(name = "{0} apples")
  void adds(int apples) {}

  @Nested @DisplayName("when it is empty") class Empty {
    @Test @DisplayName("works") void isFree() {}
  }
  @Nested class Full {
    @Test void is_heavy() {}
  }
}
`

func TestJUnitName(t *testing.T) {
	for _, c := range []struct{ source, test, want string }{
		{java, "shop.CartTest$Full.is_heavy(int)[2]", "shop.CartTest$Full#is_heavy"},
		{java, "A cart > works", "CartTest#works"},
		{java, `A cart > adds ("net") > 2 apples`, "CartTest#adds"},
		{java, "A cart > when it is empty > works", "CartTest$Empty#isFree"},
		{java, "A cart > Full > is_heavy()", "CartTest$Full#is_heavy"},
		{java, "A cart > Full > is heavy", "#"},
		{java, "A cart > Full", "#"},
		{java, "ChildTest > each(int) > [2] 20", "ChildTest#each"},
		{"class CartTest {\n  @Test fun `adds up`() {}", "CartTest > adds up()", "CartTest#adds up"},
		{"", "", "#"},
	} {
		if class, method := New(c.source).JUnitName(c.test); class+"#"+method != c.want {
			t.Errorf("%s: got %s#%s, want %s", c.test, class, method, c.want)
		}
	}
}
