// Some npm packages hold Go files. A go.mod above them keeps them out of `go build ./...`.
import { writeFileSync } from "node:fs";

writeFileSync("node_modules/go.mod", "module ignored\n");
