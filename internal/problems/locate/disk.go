package locate

import (
	"path/filepath"
	"slices"

	"github.com/termlsp/termlsp/internal/problems/testcode"
	"github.com/termlsp/termlsp/internal/problems/verdict"
	"github.com/termlsp/termlsp/internal/record"
)

// This file is what package verdict sees of an output and of the workspace.

func newCollector(p *parser, b build, context Context) *collector {
	r := newResolver(context, p.invocation)
	streams := make([]string, len(p.labels))
	for i, label := range p.labels {
		streams[i] = streamOf(label)
	}
	reading := verdict.Read(verdict.Run{
		Command: context.Command, Steps: r.invocation, Lines: p.lines, Streams: streams, Rebuilt: b.announced,
		Lossy: b.lossy || slices.ContainsFunc(p.lines, isFolded),
		Disk:  disk{resolver: r, parser: p},
	})
	return &collector{
		resolver: r, reading: reading, hasSucceeded: context.Command.Succeeded(), hasFailedAlone: p.hasFailedAlone(),
		seen: map[identity]*problem{}, reported: map[*finding]bool{},
	}
}

func (p *problem) forVerdict() verdict.Problem {
	tool := p.Tool
	if p.finding.isToolGuessed {
		tool = ""
	} else if p.finding.checker != "" {
		tool = p.finding.checker
	}
	return verdict.Problem{Location: &p.Location, Line: p.finding.at, Tool: tool, File: p.file}
}

// disk is a verdict.Disk.
type disk struct {
	resolver *resolver
	parser   *parser
}

func (d disk) Path(path string) string {
	for _, local := range d.resolver.local(path) {
		if resolved, err := filepath.EvalSymlinks(local); err == nil && isRooted(local) {
			return resolved
		}
	}
	return ""
}

// at returns a finding that only says where a line was printed.
func (d disk) at(line int) *finding {
	if line < 0 || line >= len(d.parser.dirs) {
		return &finding{}
	}
	return &finding{directories: d.parser.dirs[line]}
}

func (d disk) File(name string, line int) string {
	if found := d.resolver.find(d.at(line), namedFile(name)); found != nil && found.path != "" {
		return found.real
	}
	return ""
}

func (d disk) Package(name string, line int) string {
	return d.Path(d.resolver.goDirectory(name, d.resolver.bases(d.at(line), "")))
}

func (d disk) Project(name string, line int) string {
	return d.resolver.packageDirectory(name, d.Dir(line))
}

func (d disk) Source(path string) *testcode.File {
	if found := d.resolver.file(path); found != nil {
		return d.resolver.source(found)
	}
	return testcode.New("")
}

func (d disk) Dir(line int) string {
	dirs := d.resolver.withPackagesFound(d.at(line).directories)
	dir := d.resolver.invocation.workingDirectory()
	for _, named := range slices.Backward(dirs) {
		dir = within(dir, named)
	}
	return dir
}

// hasNoError reports whether nothing but a failed recipe has been found.
func (c *collector) hasNoError() bool {
	for _, p := range c.problems {
		if p.Severity == record.Error && (p.finding.confidence != lastResort || p.Test != "") {
			return false
		}
	}
	return true
}
