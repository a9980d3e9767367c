package listen

import (
	"strings"

	"hermes/pkg/llm"
)

// About how many tokens the answers have.
const (
	tokensPerLabel   = 8
	tokensPerVerdict = 80
)

// EstimateLabel returns about what Label takes for the messages.
func (l *Listener) EstimateLabel(messages []*Message) llm.Usage {
	var input strings.Builder
	sentences := 0
	for _, m := range messages {
		input.WriteString(m.numbered(sentences))
		sentences += len(m.sentences)
	}
	return l.estimate("listen", input.String(), tokensPerLabel*sentences)
}

// EstimateConfirm returns about what Confirm takes for a short message with one candidate, beside an empty memory.
func (l *Listener) EstimateConfirm() llm.Usage {
	if l.Small {
		usage := l.estimate("listen", "", tokensPerLabel) // it reads the message again
		usage.Add(l.estimate("confirm-small", "", tokensPerVerdict))
		return usage
	}
	return l.estimate("confirm", "", tokensPerVerdict)
}

// EstimateCompare returns about what Compare takes.
func (l *Listener) EstimateCompare() llm.Usage {
	return l.estimate("compare-small", "", tokensPerVerdict)
}

func (l *Listener) estimate(prompt, input string, output int) llm.Usage {
	req := l.request(prompt, input)
	return llm.Usage{Input: req.Estimate(), Output: output, Estimated: true}
}
