package transcript

// pi is the format of pi. Its log is a tree, whose branches are read in the order in which they were written.
type pi struct{}

type piLine struct {
	Type, ID, Timestamp, Cwd string
	Message                  struct {
		Role, Model string
		Content     content
		ToolCallID  string
		IsError     bool
	}
}

func (pi) read(t *Transcript, line []byte) error {
	var l piLine
	if err := decode(line, &l); err != nil {
		return err
	}
	t.at(l.Timestamp)
	m := &l.Message
	switch l.Type + " " + m.Role {
	case "session ":
		t.begin(l.ID, l.Cwd)
	case "message user":
		t.user(divide(m.Content.texts()...), false)
	case "message assistant":
		t.answer(m.Content.text(), m.Model)
		for _, b := range m.Content {
			if b.Type == "toolCall" {
				t.call(b.ID, b.Name, b.Arguments)
			}
		}
	case "message toolResult":
		t.result(m.ToolCallID, m.Content.text(), m.IsError)
	}
	return nil
}
