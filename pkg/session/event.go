// Package session reads and writes conversation logs: append-only files of one
// JSON event a line.
package session

import (
	"strings"
	"time"

	"hermes/pkg/exit"
	"hermes/pkg/internal/text"
	"hermes/pkg/llm"
)

// Version is the log format that this package writes and the newest it reads.
const Version = 1

// The types of event. Readers pass over those they do not know.
const (
	TypeSession    = "session"    // the header
	TypePrompt     = "prompt"     // System and Tools, frozen from here on, for Model
	TypeMessage    = "message"    // Message; a reply also has Model and Usage
	TypeCompaction = "compaction" // Compaction
	TypeCheck      = "check"      // Command, Exit and Text, its output
	TypeUntrusted  = "untrusted"  // the run has read text written by strangers; see Fetched
	TypeDiscarded  = "discarded"  // a reply that was unusable: Text, Reason and Usage
	TypeAside      = "aside"      // a side job's reply: Reason names the job; Text and Usage
	TypeEnd        = "end"        // of one run: ID, Exit, Reason, Usage, and the shell's Cwd
	TypeRole       = "role"       // Text names the role that the session has from here on
	TypeFeedback   = "feedback"   // the user's verdict so far: Reason is Good or Bad, and Text says why
	TypeReviewed   = "reviewed"   // the review ID has read the log up to the line Through
	TypePrivate    = "private"    // nothing is to be learned from the turn before it
	TypeRewind     = "rewind"     // the turn N and all after it are taken out of the conversation
	TypeRecord     = "record"     // the record N of a batch: its Messages, Exit, Reason and Usage
	TypeRule       = "rule"       // the rule ID found the fault in Text; Reason says what came of that
	TypeLesson     = "lesson"     // Decision says what became of something that might have been learned
)

// Fetched is the Reason of an untrusted mark when the run itself went for the text. Without
// it the text came as input, so the user's messages may be strangers' words too.
const Fetched = "fetched"

// The verdicts.
const (
	Good = "good"
	Bad  = "bad"

	Withdrawn = "withdrawn" // the verdict before this one no longer holds
)

// Who or what began a session.
const (
	SourceCLI      = "cli"
	SourceCron     = "cron"
	SourceDelegate = "delegate"
	SourceLearn    = "learn"
	SourceRelay    = "relay"
	SourceImport   = "import"
	SourceEach     = "each" // a batch of records
)

// An Event is one line of a log. Type says which fields it uses.
type Event struct {
	Type string    `json:"type"`
	V    int       `json:"v,omitempty"`
	ID   string    `json:"id,omitempty"`
	Time time.Time `json:"time"`

	Source string `json:"source,omitempty"`
	Cwd    string `json:"cwd,omitempty"`
	Title  string `json:"title,omitempty"`  // from --name
	Parent string `json:"parent,omitempty"` // the session that started this one
	Job    string `json:"job,omitempty"`

	Origin   string `json:"origin,omitempty"`    // the agent that an imported session comes from
	OriginID string `json:"origin_id,omitempty"` // its id there

	*llm.Message
	// Synthetic marks a message in the user's role, or the text of feedback, that Hermes itself wrote.
	Synthetic bool `json:"synthetic,omitempty"`
	// Private marks a user's message from whose turn nothing is to be learned.
	Private bool `json:"private,omitempty"`
	// Steers marks a user's message that came while a turn was under way, and so begins none.
	Steers bool `json:"steers,omitempty"`
	// Plans marks a user's message whose turn could change nothing.
	Plans bool `json:"plans,omitempty"`
	// Interrupted marks a reply that was stopped before its end.
	Interrupted bool `json:"interrupted,omitempty"`
	// Refused marks the result of a call that the user or their policy did not let run.
	Refused bool `json:"refused,omitempty"`

	Model      string      `json:"model,omitempty"`
	Chosen     bool        `json:"chosen,omitempty"` // Model was asked for by name, so it stays on resume
	System     string      `json:"system,omitempty"`
	Tools      []llm.Tool  `json:"tools,omitempty"`
	Compaction *Compaction `json:"compaction,omitempty"`
	Command    string      `json:"command,omitempty"`
	Text       string      `json:"text,omitempty"`
	Exit       *int        `json:"exit,omitempty"`
	Reason     string      `json:"reason,omitempty"`
	Usage      *llm.Usage  `json:"usage,omitempty"`
	Through    int         `json:"through,omitempty"`
	Decision   *Decision   `json:"decision,omitempty"`

	N        int           `json:"n,omitempty"`
	Messages []llm.Message `json:"messages,omitempty"`

	// Exported names the variables that the shell of a run had at its end.
	Exported []string `json:"exported,omitempty"`
	// Seen has, by path, a checksum of each file as a tool's result showed it or left it.
	Seen map[string]string `json:"seen,omitempty"`

	// Line counts from 1 and Offset from 0. Reading sets them.
	Line   int   `json:"-"`
	Offset int64 `json:"-"`
}

// A Compaction says how the context was made smaller. The log loses nothing.
type Compaction struct {
	Summary string `json:"summary,omitempty"` // replaces all but the last Keep messages
	Keep    int    `json:"keep"`              // earlier tool output is shrunk or summarised

	// Attached says that the summary takes over the attachments that the user gave last.
	Attached bool `json:"attached,omitempty"`
}

// A Decision is a lesson, and what was done with it.
type Decision struct {
	Action   string   `json:"action"` // apply, propose or drop
	Why      string   `json:"why"`
	Change   string   `json:"change,omitempty"` // its ID in the journal, or among the proposals
	Kind     string   `json:"kind"`
	Scope    string   `json:"scope,omitempty"`
	Text     string   `json:"text"`
	Quote    string   `json:"quote,omitempty"`
	Replaces []string `json:"replaces,omitempty"`
}

// IsMessage reports whether e holds a message.
func (e *Event) IsMessage() bool { return e.Type == TypeMessage && e.Message != nil }

// FromUser reports whether e holds a person's own words.
func (e *Event) FromUser() bool { return e.IsMessage() && e.Role == llm.User && !e.Synthetic }

// BeginsTurn reports whether e is a message by which turns are counted.
func (e *Event) BeginsTurn() bool { return e.FromUser() && !e.Steers }

// IsDelegated reports whether e is the header of a session that another one's run started. A fork has a parent too.
func (e *Event) IsDelegated() bool { return e.Parent != "" && e.Through == 0 }

// ChecksShape reports whether e is a check of the answer against a schema, and not of the work.
func (e *Event) ChecksShape() bool {
	return e.Type == TypeCheck && strings.HasPrefix(e.Command, "--schema ")
}

// DataHeading begins each piece of data that follows the words in a user's message.
const DataHeading = "\n\nInput from "

// Words returns what the user typed, without the piped input and files that follow it.
func (e *Event) Words() string {
	if e.Typed != "" && strings.HasPrefix(e.Content, e.Typed) {
		return e.Typed
	}
	return wordsBeforeData(e.Content)
}

// wordsBeforeData finds the user's words in a message that has no field for
// them, because an earlier release or another program wrote it.
func wordsBeforeData(words string) string {
	for at := 0; ; at++ {
		i := strings.Index(words[at:], DataHeading)
		if i < 0 {
			return words
		}
		at += i
		if _, rest, _ := strings.Cut(words[at+len(DataHeading):], "\n"); strings.HasPrefix(rest, "```") {
			return words[:at]
		}
	}
}

// Encode returns e as a line of a log. It refuses one that is too long to be read back.
func (e *Event) Encode() ([]byte, error) {
	line, err := text.JSONLine(e)
	if len(line) > maxLine {
		return nil, exit.Limit.Errorf("the %s is too long for the session's log, whose lines have a limit of %d MiB", e.Type, maxLine>>20)
	}
	return line, err
}
