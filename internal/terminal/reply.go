package terminal

import "context"

// Reply is the outcome of a request to a terminal. It is ready at once, unless another process has to answer.
type Reply[T any] struct {
	value T
	err   error
	wait  func(context.Context) (T, error)
}

// Receipt is the reply to a request that has no result.
type Receipt = Reply[struct{}]

// Done returns a receipt that is ready.
func Done(err error) Receipt { return Receipt{err: err} }

// Pending returns a reply that a function waits for.
func Pending[T any](wait func(context.Context) (T, error)) Reply[T] { return Reply[T]{wait: wait} }

// Ready reports whether Wait returns at once.
func (r Reply[T]) Ready() bool { return r.wait == nil }

// Wait returns the outcome. Call it once.
func (r Reply[T]) Wait(ctx context.Context) (T, error) {
	if r.wait != nil {
		return r.wait(ctx)
	}
	return r.value, r.err
}

// Err is Wait for a caller that wants no result.
func (r Reply[T]) Err(ctx context.Context) error {
	_, err := r.Wait(ctx)
	return err
}
