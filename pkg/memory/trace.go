package memory

import (
	"time"

	"hermes/pkg/run"
)

// An Origin is the change that brought an entry.
type Origin struct {
	Time    time.Time  `json:"time,omitzero"`
	Change  string     `json:"change,omitempty"`
	Author  run.Author `json:"author,omitempty"`
	Session string     `json:"session,omitempty"`
}
