package assist

import (
	"maps"
	"slices"
	"sync"

	"github.com/termlsp/termlsp/internal/assist/prompt"
	"github.com/termlsp/termlsp/internal/core"
)

// maxExchanges is how many earlier questions and answers go with a new question.
const maxExchanges = 5

// chats keeps each terminal's last questions and answers, so that a question can follow another up.
type chats struct {
	mu         sync.Mutex
	byTerminal map[*core.Terminal][]prompt.Exchange
}

func (c *chats) of(t *core.Terminal) []prompt.Exchange {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.byTerminal[t])
}

// add also forgets the chats of the terminals that are no longer open.
func (c *chats) add(t *core.Terminal, exchange prompt.Exchange, open []*core.Terminal) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byTerminal == nil {
		c.byTerminal = map[*core.Terminal][]prompt.Exchange{}
	}
	c.byTerminal[t] = append(c.byTerminal[t], exchange)
	c.byTerminal[t] = c.byTerminal[t][max(0, len(c.byTerminal[t])-maxExchanges):]
	maps.DeleteFunc(c.byTerminal, func(t *core.Terminal, _ []prompt.Exchange) bool { return !slices.Contains(open, t) })
}
