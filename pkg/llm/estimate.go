package llm

// BytesPerToken is a rule of thumb that holds well enough for English and code.
// A provider's own count, where there is one, corrects it.
const BytesPerToken = 4

const (
	messageOverhead = 4    // tokens that a chat template spends on a role
	attachmentSize  = 1500 // tokens, about what providers charge for an image
)

// Estimate guesses how many tokens m takes.
func (m *Message) Estimate() int {
	size := len(m.Context) + len(m.Content)
	for _, c := range m.ToolCalls {
		size += 40 + len(c.Name) + len(c.Arguments)
	}
	return messageOverhead + size/BytesPerToken + attachmentSize*len(m.Attachments)
}

// Estimate guesses how many tokens r takes.
func (r *Request) Estimate() int {
	size := len(r.System)
	for _, t := range r.Tools {
		size += 60 + len(t.Name) + len(t.Description) + len(t.Parameters)
	}
	tokens := size / BytesPerToken
	for i := range r.Messages {
		tokens += r.Messages[i].Estimate()
	}
	return tokens
}
