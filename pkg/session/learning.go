package session

// The types of event that the learning loop adds.
const (
	TypeFeedback = "feedback" // the user's verdict so far: Reason is Good or Bad, and Text says why
	TypeReviewed = "reviewed" // the review ID has read the log up to the line Through
	TypePrivate  = "private"  // nothing is to be learned from the turn before it
)

// The verdicts.
const (
	Good = "good"
	Bad  = "bad"
)
