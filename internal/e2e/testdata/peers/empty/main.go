// Command empty starts, with net/http linked in, and says so.
package main

import (
	"fmt"
	"net/http"
)

func main() { fmt.Println(http.StatusText(http.StatusOK)) }
