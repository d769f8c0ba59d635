package verdict

import "slices"

// This file pairs the runs that an output shows with the lines that have started them.

// assign gives the parts that have no line yet their calls. A call that no part shows gets a silent part.
func (r *Reading) assign(calls []*call, from origin) {
	for _, family := range checkers {
		own := slices.DeleteFunc(slices.Clone(calls), func(c *call) bool { return c.family != family })
		if len(own) == 0 {
			continue
		}
		var waiting []*part
		isShown := false
		for _, p := range r.parts {
			isShown = isShown || p.checker == family
			if p.checker == family && p.call == nil {
				waiting = append(waiting, p)
			}
		}
		for i, p := range waiting {
			p.origin = from
			if len(waiting) == len(own) {
				p.call = own[i]
			} else {
				p.call = merge(own)
			}
		}
		if isShown && (from == scripted || len(own) == 1 || len(own) == len(waiting)) {
			continue
		}
		for _, c := range own {
			r.parts = append(r.parts, &part{checker: family, call: c, origin: from, first: wholeRun, last: wholeRun})
		}
	}
}

// merge stands for any one of several calls: it selects only what they all do, and has no scope.
func merge(calls []*call) *call {
	if len(calls) == 1 {
		return calls[0]
	}
	merged := *calls[len(calls)-1]
	merged.scopes = nil
	merged.follows = nil
	merged.isMerged = true
	for _, c := range calls[:len(calls)-1] {
		merged.selection = slices.Concat(merged.selection, c.selection)
		merged.conditions.Narrower = slices.Concat(merged.conditions.Narrower, c.conditions.Narrower)
	}
	return &merged
}
