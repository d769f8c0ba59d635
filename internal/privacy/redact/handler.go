package redact

import (
	"context"
	"fmt"
	"log/slog"
)

// Handler returns a handler that redacts each message and attribute value, and passes them on to next.
func (r *Redactor) Handler(next slog.Handler) slog.Handler { return handler{redactor: r, next: next} }

type handler struct {
	redactor *Redactor
	next     slog.Handler
}

func (h handler) Enabled(ctx context.Context, level slog.Level) bool {
	return h.next.Enabled(ctx, level)
}

func (h handler) Handle(ctx context.Context, record slog.Record) error {
	clean := slog.NewRecord(record.Time, record.Level, h.redactor.String(record.Message), record.PC)
	record.Attrs(func(attr slog.Attr) bool {
		clean.AddAttrs(h.redactAttr(attr))
		return true
	})
	return h.next.Handle(ctx, clean)
}

func (h handler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return h.redactor.Handler(h.next.WithAttrs(h.redactAttrs(attrs)))
}

func (h handler) WithGroup(name string) slog.Handler {
	return h.redactor.Handler(h.next.WithGroup(name))
}

func (h handler) redactAttrs(attrs []slog.Attr) []slog.Attr {
	clean := make([]slog.Attr, len(attrs))
	for i, attr := range attrs {
		clean[i] = h.redactAttr(attr)
	}
	return clean
}

func (h handler) redactAttr(attr slog.Attr) slog.Attr {
	value := attr.Value.Resolve()
	switch kind := value.Kind(); {
	case kind == slog.KindGroup:
		value = slog.GroupValue(h.redactAttrs(value.Group())...)
	case kind == slog.KindBool, kind == slog.KindAny && value.Any() == nil:
	case SecretName(attr.Key):
		value = slog.StringValue(mask)
	case kind == slog.KindString:
		value = slog.StringValue(h.redactor.String(value.String()))
	case kind == slog.KindAny:
		// It is passed on as text, because next might print the value in a way that shows more than was checked.
		value = slog.StringValue(h.redactor.String(describe(value.Any())))
	}
	return slog.Attr{Key: attr.Key, Value: value}
}

func describe(value any) string {
	if bytes, ok := value.([]byte); ok {
		return string(bytes)
	}
	return fmt.Sprintf("%+v", value)
}
