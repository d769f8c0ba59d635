package quickfix

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/internal/sys/lazy"
)

// printedPort matches the port in an error's message.
var printedPort = lazy.Regexp(`(?i)(?:port:? *|[\d\]:]:|localhost:|tcp :|', )(\d{2,5})\b`)

const (
	// A user may take the ports from firstUserPort to lastPort.
	firstUserPort = 1024
	lastPort      = 65535
	// httpServerPort is the default of Python's http.server, whose error does not name it.
	httpServerPort = 8000
)

// typedPort matches the port in 3000, --port=3000 or host:3000, and the host's in the mapping 8080:80.
var typedPort = lazy.Regexp(`(?:^|\D)(\d{4,5})(?::\d+)?$`)

// fixPortInUse names the process that holds a port, and offers to take the next port or to end it.
func (a *analyzer) fixPortInUse() (found []proposal) {
	if !a.output.contains(words().Complaints.PortInUse...) || len(a.line.Calls) == 0 {
		return nil
	}
	call := a.failedCall()
	ports := a.output.portsInUse()
	typed, span := a.portOnLine(call, ports)
	if typed != 0 {
		ports = []int{typed}
	} else if len(ports) == 0 && hasWord(call.Words, "http.server") {
		ports = []int{httpServerPort}
	}
	if len(ports) == 0 {
		return nil
	}
	why := fmt.Sprintf("port %d is in use", ports[0])
	for _, port := range ports {
		if pid, holder := a.holderOf(port); pid != 0 {
			why = fmt.Sprintf("port %d is held by %s", port, holder)
			found = append(found, a.runBefore(call, "kill "+strconv.Itoa(pid), costKillHolder, "%s", why))
			break
		}
	}
	if len(found) == 0 && a.installed("lsof") {
		port := strconv.Itoa(ports[0])
		inspect := proposal{line: "lsof -i :" + port, why: "see what holds port " + port, cost: costInspectPort}
		found = append(found, inspect)
	}
	if typed != 0 {
		found = append(found, a.edit(call, span, strconv.Itoa(typed+1), costNextPort, "%s", why))
	}
	return found
}

func (a *analyzer) holderOf(port int) (pid int, description string) {
	if a.PortHolder == nil {
		return 0, ""
	}
	return a.PortHolder(port)
}

// portsInUse lists the ports that the output complains of.
func (o output) portsInUse() (ports []int) {
	for _, line := range o.lines {
		if !containsAny(strings.ToLower(line), words().Complaints.PortInUse...) {
			continue
		}
		for _, groups := range printedPort().FindAllStringSubmatch(line, -1) {
			port, _ := strconv.Atoi(groups[1]) // The pattern takes only digits.
			ports = append(ports, port)
		}
	}
	return ports
}

// portOnLine finds one of some ports in a call, or with none given any port. It returns 0 if there is none.
func (a *analyzer) portOnLine(call *cmdline.Call, ports []int) (int, cmdline.Span) {
	for _, s := range a.slotsOf(call) {
		at := typedPort().FindStringSubmatchIndex(s.Raw)
		if at == nil {
			continue
		}
		port, _ := strconv.Atoi(s.Raw[at[2]:at[3]]) // The pattern takes only digits.
		if port >= firstUserPort && port < lastPort && (len(ports) == 0 || slices.Contains(ports, port)) {
			return port, cmdline.Span{Start: s.Start + at[2], End: s.Start + at[3]}
		}
	}
	return 0, cmdline.Span{}
}
