package wire

// Methods by which a client lends its model.
const (
	// The editor has a model to [lend](#lending-a-model), or another, or none.
	ModelDidChange = "model/didChange"
	// From the server: asks that model. An error's message is shown to the user.
	ModelComplete = "model/complete"
)

// ModelParams name the editor's model.
type ModelParams struct {
	Model *LentModel `json:"model"`
}

// LentModel describes it.
type LentModel struct {
	// For messages.
	Name string `json:"name" need:"true"`
	// How many tokens it takes. The prompts are made to fit.
	ContextTokens int `json:"contextTokens,omitzero" range:"0,1000000000"`
}

// CompleteParams hold a prompt.
type CompleteParams struct {
	// They are redacted, as `assist/preview` shows.
	Messages []Message `json:"messages"`
	// The client may send pieces of the reply with this token, as `$/progress`, before it answers.
	PartialResultToken string `json:"partialResultToken"`
}

// Completion is the model's reply.
type Completion struct {
	// All of it, with any pieces that were sent.
	Text string `json:"text"`
}
