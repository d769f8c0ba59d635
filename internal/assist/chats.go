package assist

import (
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
	byTerminal map[string][]prompt.Exchange // The key is a terminal's id.
}

func (c *chats) of(terminalID string) []prompt.Exchange {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.byTerminal[terminalID]
}

// add also forgets the chats of the terminals that are no longer open.
func (c *chats) add(terminalID string, exchange prompt.Exchange, open []*core.Terminal) {
	c.mu.Lock()
	defer c.mu.Unlock()
	kept := map[string][]prompt.Exchange{}
	for _, t := range open {
		kept[t.ID()] = c.byTerminal[t.ID()]
	}
	chat := append(slices.Clone(kept[terminalID]), exchange)
	kept[terminalID] = chat[max(0, len(chat)-maxExchanges):]
	c.byTerminal = kept
}
