package verdict

// This file lists the command lines whose selectors termlsp knows. A line may match several rows: `go test` runs
// tests, and compiles. To add a tool, add a row here and, if it is of a new family, one to checkers.go.

// A tool is one way to run a checker. Its lists are separated by spaces.
type tool struct {
	// commands are the words that the line starts with. A comma separates the alternatives for one word.
	commands []string
	checker  string

	valued string // the options that take a value, besides those of filters
	idle   string // those with which it checks nothing
	stops  string // those that end it at a failure
	// With shuffles, tests may run in any order. With inverts, its filters select the other tests. With errorsOnly,
	// it reports no warnings.
	shuffles, inverts, errorsOnly string
	// narrower options make it find less, and wider ones more, in ways that no filter can say. An option in both
	// lists makes it find other things. A name that ends in * is a prefix, and one that ends in = is a variable.
	narrower, wider string
	// also are the wider options that it has anyway.
	also    string
	filters []filterOption
	// variable is one whose words it takes as further arguments.
	variable string

	// operands reads what is left of the line into the call. The default takes paths.
	operands func(c *call, operands []string)
	// fallback is the operand that it assumes if it has none. With no fallback it reads its project.
	fallback string
}

// A filterOption is options whose values select tests or rules.
type filterOption struct {
	names, syntax string
	not           bool
}

// withTests is the wider option of a compiler that has also read the tests, and withDocs that of cargo's doctests.
const (
	withTests = "tests"
	withDocs  = "doc"
)

const (
	goVariants = "-tags GOOS= GOARCH= CGO_ENABLED="
	goValued   = "-C -tags -gcflags -ldflags -mod -modfile -o -p -count -timeout -bench -benchtime -coverprofile " +
		"-coverpkg -covermode -cpu -parallel -exec -shuffle -vet -fuzz -fuzztime -list"
	gotestsumValued = goValued + " -f --format --junitfile --jsonfile --packages --post-run-command --max-fails"

	cargoVariants = "--target --no-default-features"
	cargoWider    = cargoVariants + " --features -F --all-features"
	cargoValued   = "-p --package --exclude --manifest-path --target --target-dir --features -F -j --jobs --profile " +
		"--color --message-format --test --bin --example --bench --test-threads --format -Z --config -P -E " +
		"--filterset --retries --partition -D -W -A"

	jvmValued = "-pl --projects -f --file -P -s -T -p --project-dir -x --exclude-task --console"
)

var (
	goFilters = []filterOption{
		{names: "-run --run -test.run", syntax: "go"}, {names: "-skip --skip -test.skip", syntax: "go", not: true},
	}
	cargoFilters = []filterOption{{names: "--skip", syntax: "substring", not: true}}
	codeFilters  = []filterOption{
		{names: "--select", syntax: "code"}, {names: "--ignore --extend-ignore", syntax: "code", not: true},
	}
	compilers = []string{"cc,c++,gcc,g++,clang,clang++"}
	jvmBuilds = []string{"mvn,mvnw,mvnd,gradle,gradlew"}
)

var tools = []tool{
	// Test runners.
	{
		commands: []string{"go test"}, checker: goTest, valued: goValued, idle: "-list -c -n", stops: "-failfast",
		narrower: "-short --short -test.short", variable: "GOFLAGS", shuffles: "-shuffle",
		wider: "-tags -race -fuzz -bench", filters: goFilters, operands: goPackages, fallback: ".",
	},
	{
		commands: []string{"gotestsum"}, checker: goTest, valued: gotestsumValued, stops: "-failfast --max-fails",
		narrower: "--packages -short", variable: "GOFLAGS", shuffles: "-shuffle",
		wider: "-tags -race", filters: goFilters, operands: goPackages, fallback: "./...",
	},
	{
		commands: []string{"pytest,py.test"}, checker: "pytest",
		valued: "-m -n -p -c -o -r -W --tb --maxfail --rootdir --cov-report --cov-config --junitxml --junit-xml " +
			"--durations --basetemp --log-level --log-cli-level --color --capture --timeout --dist --import-mode " +
			"--ignore-glob",
		idle:     "--collect-only --co --fixtures --markers --setup-only --setup-plan",
		shuffles: "-n --numprocesses --nf --new-first --random* --reverse",
		variable: "PYTEST_ADDOPTS", narrower: "-m --ignore-glob", wider: "--doctest-modules -W",
		filters: []filterOption{
			{names: "-k", syntax: "keywords"}, {names: "--deselect --ignore", syntax: "node", not: true},
		},
		operands: pytestNodes, fallback: ".",
	},
	{
		commands: []string{"unittest"}, checker: "unittest", valued: "-s -t -p --start-directory --pattern",
		stops: "-f --failfast", narrower: "-p --pattern", filters: []filterOption{{names: "-k", syntax: "dotted"}},
		operands: unittestNames, fallback: "discover",
	},
	{
		commands: []string{"manage.py,django-admin,django test"}, checker: "unittest",
		valued: "-v --verbosity --settings --pythonpath --testrunner -t --top-level-directory -p --pattern --tag " +
			"--exclude-tag --durations",
		stops: "--failfast", shuffles: "--shuffle --parallel -r --reverse", narrower: "-p --pattern --tag --exclude-tag",
		filters: []filterOption{{names: "-k", syntax: "dotted"}}, operands: djangoLabels, fallback: ".",
	},
	{
		commands: []string{"cargo test,t", "cargo nextest run,r"}, checker: cargoTest, valued: cargoValued,
		idle: "--no-run --list", narrower: "--ignored -E --filterset --partition --exclude",
		wider: "--features -F --all-features", filters: cargoFilters, operands: cargoTests,
	},
	{
		commands: []string{"jest", "react-scripts test"}, checker: "jest",
		valued: "-c --config -w --maxWorkers --rootDir --env --reporters --testTimeout --shard",
		idle:   "--listTests --showConfig --clearCache", stops: "-b --bail",
		filters: []filterOption{
			{names: "-t --testNamePattern", syntax: "regexp"},
			{names: "--testPathPattern --testPathPatterns", syntax: "path"},
		},
		operands: pathPatterns,
	},
	{
		commands: []string{"vitest"}, checker: "vitest",
		valued:   "-c --config -r --root --dir --reporter --project --environment --pool --bail --shard --exclude",
		narrower: "--exclude --dir",
		idle:     "list", stops: "--bail", filters: []filterOption{{names: "-t --testNamePattern", syntax: "regexp"}},
		operands: pathPatterns,
	},
	{
		commands: []string{"mocha,_mocha"}, checker: "mocha",
		valued:   "-r --require -R --reporter -t --timeout --config -u --ui --extension --ignore --exclude",
		variable: "MOCHA_OPTIONS", idle: "--dry-run", stops: "-b --bail", narrower: "--ignore --exclude",
		shuffles: "-p --parallel --file", inverts: "-i --invert",
		filters:  []filterOption{{names: "-g --grep", syntax: "regexp"}, {names: "-f --fgrep", syntax: "substring"}},
		operands: mochaFiles, fallback: "test",
	},
	{
		commands: []string{"node,tsx --test"}, checker: "node",
		valued:   "--test-reporter --test-reporter-destination --import --require -r --loader --test-concurrency",
		narrower: "--test-only --test-shard",
		filters: []filterOption{
			{names: "--test-name-pattern", syntax: "regexp"},
			{names: "--test-skip-pattern", syntax: "regexp", not: true},
		},
		fallback: ".",
	},
	{
		commands: []string{"rspec"}, checker: "rspec",
		valued: "-f --format -o --out -r --require -I -t --tag --seed --order -P --pattern --exclude-pattern",
		idle:   "--dry-run --init", stops: "--fail-fast -n --next-failure", shuffles: "--order --seed",
		narrower: "-t --tag -P --pattern --exclude-pattern",
		filters: []filterOption{
			{names: "-e --example", syntax: "substring"}, {names: "-E --example-matches", syntax: "regexp"},
		},
		operands: filesWithLines, fallback: "spec",
	},
	{
		commands: jvmBuilds, checker: "junit", valued: jvmValued,
		idle: "-DskipTests -Dmaven.test.skip --dry-run -m", stops: "--fail-fast", narrower: "-Dgroups -DexcludedGroups",
		filters: []filterOption{{names: "-Dtest --tests", syntax: "junit"}}, operands: jvmTestGoals,
	},

	// Compilers and type checkers.
	{
		commands: compilers, checker: cCompiler, valued: "-o -I -L -D -U -MF -MT -MQ -include -isystem -x",
		idle: "-E -M -MM -###", narrower: "-w -Wno-*", wider: "-D -U -std -O* -W* -pedantic",
		operands: namedPaths,
	},
	{
		commands: compilers, checker: "ld", valued: "-o -I -L -D -U -MF -MT -MQ -include -isystem -x",
		idle: "-c -S -E -M -MM -### -fsyntax-only -shared", operands: linkedFiles,
	},
	{
		commands: []string{"go build,install"}, checker: "go", valued: goValued, idle: "-n",
		narrower: goVariants, wider: goVariants, operands: goPackages, fallback: ".",
	},
	{
		commands: []string{"go run"}, checker: "go", valued: goValued, idle: "-n",
		narrower: goVariants, wider: goVariants, operands: goProgram, fallback: ".",
	},
	{
		commands: []string{"go test,vet"}, checker: "go", valued: goValued + " -run -skip", idle: "-n",
		narrower: goVariants + " -vet", wider: goVariants, also: withTests, operands: goPackages, fallback: ".",
	},
	{
		commands: []string{"gotestsum"}, checker: "go", valued: gotestsumValued + " -run -skip",
		narrower: goVariants + " --packages", wider: goVariants, also: withTests, operands: goPackages,
		fallback: "./...",
	},
	{
		commands: []string{"cargo build,b,check,c,run,r,clippy,test,t,nextest,bench,fix"}, checker: "rustc",
		valued: cargoValued, narrower: cargoVariants + " --exclude --doc", wider: cargoWider, operands: cargoPackages,
	},
	{commands: []string{"rustc"}, checker: "rustc", valued: "-o --edition --crate-type -C -L", operands: namedPaths},
	{
		commands: []string{"tsc,vue-tsc,tsgo"}, checker: "tsc",
		valued:   "-p --project --outDir --target --module --lib --moduleResolution --jsx",
		idle:     "--init --showConfig --listFilesOnly --noCheck --clean -v",
		wider:    "--strict* --noImplicit* --noUnused*",
		operands: typeScriptProject,
	},
	{
		commands: []string{"javac,kotlinc"}, checker: "jvm", valued: "-d -cp -classpath", wider: "-Xlint*",
		operands: namedPaths,
	},
	{
		commands: jvmBuilds, checker: "jvm", valued: jvmValued + " --tests", idle: "--dry-run -m",
		operands: jvmCompileGoals,
	},
	{
		commands: []string{"mypy"}, checker: "mypy",
		valued:   "--config-file --python-version --cache-dir --exclude -p -m --package --module",
		operands: pythonModules, narrower: "--exclude --ignore-missing-imports",
		wider: "--strict --check-untyped-defs --disallow*",
	},
	{
		commands: []string{"pyright,basedpyright"}, checker: "pyright", valued: "-p --project",
		narrower: "-p --project --level", fallback: ".",
	},
	{
		commands: []string{"svelte-check"}, checker: "svelte-check", valued: "--tsconfig --output",
		narrower: "--threshold",
	},
	{commands: []string{"dotnet build,run,test"}, checker: "dotnet", idle: "--no-build", operands: dotnetProject},

	// Linters.
	{
		commands: []string{"go vet"}, checker: "go vet", valued: goValued,
		narrower: goVariants + " -a* -b* -c* -e* -l* -n* -p* -s* -u*", // These name analyzers.
		wider:    goVariants,
		operands: goPackages, fallback: ".",
	},
	{
		commands: []string{"staticcheck"}, checker: "staticcheck", valued: "-checks -tags -f", narrower: "-checks",
		wider: "-checks -tags", operands: goPackages, fallback: ".",
	},
	{
		commands: []string{"golangci-lint run"}, checker: "golangci-lint",
		valued:   "-c --config -E --enable -D --disable --enable-only --timeout -j --build-tags --new-from-rev",
		narrower: "-n --new --new-from-rev -D --disable --enable-only --fast-only", wider: "-E --enable --build-tags",
		operands: goPackages, fallback: "./...",
	},
	{
		commands: []string{"cargo clippy"}, checker: "clippy", valued: cargoValued,
		narrower: cargoVariants + " --exclude -A", wider: cargoWider + " -W", operands: cargoPackages,
	},
	{commands: []string{"cargo fmt"}, checker: "rustfmt", valued: cargoValued, operands: cargoPackages},
	{commands: []string{"rustfmt"}, checker: "rustfmt", valued: "--edition --config --config-path", operands: namedPaths},
	{
		commands: []string{"ruff check"}, checker: "ruff", valued: "--config --output-format --exclude --extend-select",
		idle: "--show-files --show-settings --statistics --diff --fix-only --add-noqa", narrower: "--exclude",
		wider: "--select --extend-select --preview", filters: codeFilters, fallback: ".",
	},
	{
		commands: []string{"ruff format"}, checker: "ruff format", valued: "--config --exclude --line-length",
		narrower: "--exclude --range", fallback: ".",
	},
	{
		commands: []string{"black"}, checker: "black", valued: "--config --exclude -l --line-length -t --target-version",
		narrower: "--exclude --line-ranges", operands: namedPaths,
	},
	{commands: []string{"isort"}, checker: "isort", valued: "--profile --settings-path -l", operands: namedPaths},
	{commands: []string{"gofmt"}, checker: "gofmt", valued: "-r", operands: namedPaths},
	{commands: []string{"go fmt"}, checker: "gofmt", idle: "-n", operands: goPackages, fallback: "."},
	{
		commands: []string{"biome format,check,ci"}, checker: "biome format", valued: "--only --skip --reporter",
		narrower: "--changed --staged --formatter-enabled", fallback: ".",
	},
	{
		commands: []string{"flake8"}, checker: "flake8", valued: "--config --max-line-length --exclude --format",
		narrower: "--exclude --max-line-length", filters: codeFilters, fallback: ".",
	},
	{
		commands: []string{"pylint"}, checker: "pylint", valued: "--rcfile -e --enable -j -f --ignore",
		filters:  []filterOption{{names: "-d --disable", syntax: "pylint", not: true}},
		narrower: "--ignore", errorsOnly: "-E --errors-only", wider: "-e --enable", operands: pythonModules,
	},
	{
		commands: []string{"eslint"}, checker: "eslint",
		valued:   "-c --config -f --format -o --ext --max-warnings --rule --ignore-pattern",
		idle:     "--print-config --init -v",
		narrower: "--ignore-pattern", errorsOnly: "--quiet", wider: "--rule", fallback: ".",
	},
	{
		commands: []string{"biome lint,check,ci"}, checker: "biome", valued: "--only --skip --reporter",
		narrower: "--only --skip --changed --staged --diagnostic-level", fallback: ".",
	},
	{
		commands: []string{"prettier"}, checker: "prettier", valued: "--config --ignore-path --parser",
		operands: namedPaths,
	},
	{
		commands: []string{"stylelint"}, checker: "stylelint", valued: "-c --config", errorsOnly: "-q --quiet",
		operands: namedPaths,
	},
	{
		commands: []string{"rubocop"}, checker: "rubocop", valued: "-c --config -f --format --only --except",
		narrower: "--only --except -l --lint", fallback: ".",
	},
	{
		commands: []string{"shellcheck"}, checker: "shellcheck",
		valued:   "-e --exclude -f --format -s --shell -S --severity -o",
		narrower: "-e --exclude -S --severity", wider: "-o", operands: namedPaths,
	},
	{
		commands: []string{"yamllint"}, checker: "yamllint", valued: "-c -d -f", errorsOnly: "--no-warnings",
		operands: namedPaths,
	},
	{
		commands: []string{"markdownlint,markdownlint-cli2"}, checker: "markdownlint",
		valued:   "-c --config -i --ignore",
		narrower: "--disable -i --ignore", operands: namedPaths,
	},

	// These settle a conflict, or give it up.
	{commands: []string{"git add,rm"}, checker: "git", idle: "-n --dry-run -p --patch", fallback: "."},
	{
		commands: []string{"git commit,merge,rebase,cherry-pick,revert,reset"}, checker: "git", operands: wholeProject,
		idle: "--dry-run --show-current-patch --edit-todo",
	},
}
