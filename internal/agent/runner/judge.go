package runner

import (
	"cmp"
	"slices"

	"github.com/termlsp/termlsp/internal/agent/grants"
	"github.com/termlsp/termlsp/internal/policy"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/jobs"
	"github.com/termlsp/termlsp/shellint"
)

// judgement is the policy's verdict on a request, and the question that goes with it.
type judgement struct {
	verdict  policy.Verdict
	question record.Confirmation
	key      grants.Key
	grant    grants.Grant // It stands for the yes, if it has an id.
}

// Preview returns what a person would be asked about a request.
func (r *Runner) Preview(request Request) (record.Confirmation, error) {
	r.mu.Lock()
	p, err := r.findPlace(request)
	r.mu.Unlock()
	if err != nil {
		return record.Confirmation{}, err
	}
	dir, shell := p.resolve()
	return r.judge(request, dir, shell, !p.borrowed).question, nil
}

// Assess judges a line as if it were to run now, in a terminal of the agent's.
func (r *Runner) Assess(line, dir, shell string) record.Assessment {
	return r.judge(Request{Line: line}, dir, shell, true).question.Assessment
}

// judge applies the policy, with what is known to be the agent's own, and then the person's grants. Those hold only in
// the agent's own terminals.
func (r *Runner) judge(request Request, dir, shell string, ownsTerminal bool) judgement {
	shell = shellint.Name(cmp.Or(shell, agentShell))
	agent := &policy.Agent{
		Workspace: r.options.Workspace.Root(), OwnsTerminal: ownsTerminal, OwnsProcess: r.ownsProcess, Memory: &r.memory,
	}
	verdict := r.options.Analyzer.Judge(
		policy.Request{Line: request.Line, Shell: shell, Cwd: dir, Env: environ(request.Env), Agent: agent})
	j := judgement{
		verdict: verdict,
		key:     grants.Key{Line: request.lineWithEnv(), Cwd: dir, Shell: shell, Grounds: verdict.Grounds},
		question: record.Confirmation{
			RequestID: request.ID, Line: request.lineWithEnv(), Cwd: dir, Reason: request.Reason,
			Assessment: verdict.Assessment, MayGrant: verdict.MayGrant && ownsTerminal && grants.Available(),
		},
	}
	if !j.question.MayGrant {
		return j
	}
	if grant, found := r.grants.Find(j.key); found {
		j.grant = grant
		j.question.Assessment.RequiresConfirmation = false
		reason := "grant: you have allowed this line here (" + grant.ID + ")"
		j.question.Assessment.Reasons = append(slices.Clip(verdict.Reasons), reason)
	}
	return j
}

// ownsProcess reports whether a process was started in one of the agent's terminals.
func (r *Runner) ownsProcess(pid int) bool {
	r.mu.Lock()
	slots := slices.Clone(r.slots)
	r.mu.Unlock()
	return slices.ContainsFunc(slots, func(s *slot) bool {
		t := s.terminal.Load()
		if t == nil || s.borrowed {
			return false
		}
		info := t.Info()
		return info.State != record.Exited && jobs.StartedUnder(info.PID, pid) || s.adopted.has(pid)
	})
}

// assessDir returns the policy's verdict on a directory, since it blocks every command in some, such as /etc.
// The policy takes only command lines, so this asks about `true`, which adds no risk of its own.
func (r *Runner) assessDir(dir string) record.Assessment {
	return r.options.Analyzer.Assess(policy.Request{Line: "true", Shell: agentShell, Cwd: dir})
}
