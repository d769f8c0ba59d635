package history

import (
	"context"
	"database/sql"
	"sync"
)

// rowsQuerier is a database, or [prepared].
type rowsQuerier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// prepared keeps the few queries that every failure makes while a prompt waits. Preparing one takes longer than running
// it. They are closed with their database.
type prepared struct {
	db *sql.DB

	mu         sync.Mutex
	statements map[string]*sql.Stmt
}

func (p *prepared) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	statement, err := p.statement(ctx, query)
	if err != nil {
		return nil, err
	}
	return statement.QueryContext(ctx, args...)
}

func (p *prepared) statement(ctx context.Context, query string) (*sql.Stmt, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.statements[query] == nil {
		statement, err := p.db.PrepareContext(ctx, query)
		if err != nil {
			return nil, err
		}
		p.statements[query] = statement
	}
	return p.statements[query], nil
}

// preparedFor returns the statements of a database that is, or has just been, the open one.
func (d *database) preparedFor(db *sql.DB) *prepared {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.prepared == nil || d.prepared.db != db {
		d.prepared = &prepared{db: db, statements: map[string]*sql.Stmt{}}
	}
	return d.prepared
}
