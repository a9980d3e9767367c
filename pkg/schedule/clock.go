package schedule

import (
	"errors"
	"strings"
)

// A clock is a time of day as it was written.
type clock struct {
	hour, minute int
	plain        bool // it might have had an am or pm, but has none
}

func (c clock) minutes() int { return c.hour*60 + c.minute }

// in moves a plain time into the part of the day that was named.
func (c clock) in(part string) (clock, error) {
	switch late := oneOf(part, "afternoon|evening") || part == "night" && c.hour > 5; {
	case c.plain && part == "night" && c.hour == 12:
		c.hour = 0
	case c.plain && late && c.hour < 12:
		c.hour += 12
	case part == "morning" && c.hour >= 12, oneOf(part, "afternoon|evening") && c.hour > 0 && c.hour < 12:
		return c, errors.New("that time is not in the " + part)
	}
	return c, nil
}

// clock reads a time of day. A lone number counts only if bare is set.
func (p *parser) clock(bare bool) (c clock, ok bool) {
	switch {
	case p.take("12|12:00|12pm noon"), p.take("noon|midday"):
		return clock{hour: 12}, true
	case p.take("12|12:00|12am midnight"), p.take("midnight"):
		return clock{}, true
	}
	ok = p.try(func() bool {
		shift, shifted := p.minutesPast()
		if !shifted && p.take("quarter to") {
			shift, shifted = -15, true
		}
		if c, ok = p.digitalClock(bare || shifted); ok && shifted {
			minutes := (c.minutes() + shift + 1440) % 1440
			c.hour, c.minute = minutes/60, minutes%60
		}
		return ok
	})
	return c, ok
}

func (p *parser) digitalClock(bare bool) (clock, bool) {
	word := p.peek(0)
	figures := strings.TrimRight(word, "apm")
	half := word[len(figures):]
	parts := strings.Split(strings.ReplaceAll(figures, ".", ":"), ":")
	hour, ok := digits(parts[0])
	if !ok {
		hour, ok = numberWords[word]
		half = ""
	}
	minute := 0
	if ok && len(parts) > 1 {
		minute, ok = digits(parts[1])
		ok = ok && len(parts[1]) == 2 && (len(parts) == 2 || len(parts) == 3 && parts[2] == "00")
	}
	if !p.advance(ok && oneOf(half, "|am|pm")) {
		return clock{}, false
	}
	if bare = p.take("o'clock|oclock") || bare; half == "" && p.take("am|pm") {
		half = p.peek(-1)
	}
	if half == "" && !bare && !strings.Contains(word, ":") {
		return clock{}, false
	}
	if minute > 59 || hour > 23 || half != "" && (hour > 12 || hour == 0) {
		p.fail("there is no such time as %q", strings.TrimSuffix(word, half)+half)
	}
	c := clock{hour, minute, half == "" && hour >= 1 && hour <= 12 && word[0] != '0'}
	if half != "" {
		c.hour %= 12
	}
	if half == "pm" {
		c.hour += 12
	}
	return c, true
}

// minutesPast reads "half past" or "20 minutes past".
func (p *parser) minutesPast() (n int, ok bool) {
	switch {
	case p.take("half past"):
		return 30, true
	case p.take("quarter past"), p.take("a quarter past"):
		return 15, true
	}
	ok = p.try(func() bool {
		n, ok = p.number()
		p.take("minute|minutes|min")
		return ok && n < 60 && p.take("past")
	})
	return n, ok
}

func (p *parser) timeClause() bool {
	bare, before := oneOf(p.peek(-1), "at|@"), len(p.times)
	if p.series(func() bool {
		again := len(p.times) > before
		said := again && p.take("at")
		c, ok := p.clock(bare)
		if ok = ok && (!again || said || !c.plain || p.atPause()); ok {
			p.times = append(p.times, c)
		}
		return ok
	}) {
		return true
	}
	return p.series(p.minuteOfHour) || p.dayPartClause()
}

func (p *parser) minuteOfHour() bool {
	n, ok := p.minutesPast()
	switch {
	case ok:
		p.take("the hour")
	case p.take("on the hour"):
		ok = true
	case p.take("on the half hour"):
		n, ok = 30, true
	case p.take("minute"):
		n, ok = p.number()
	case strings.HasPrefix(p.peek(0), ":"):
		n, ok = digits(p.peek(0)[1:])
		p.advance(ok)
	}
	if ok = ok && n < 60; ok {
		p.past = append(p.past, n)
	}
	return ok
}

func (p *parser) dayPartClause() bool {
	word := p.peek(0)
	part := strings.TrimSuffix(word, "s")
	if !p.advance(oneOf(part, "morning|afternoon|evening|night")) {
		return false
	}
	if p.dayPart != "" && p.dayPart != part {
		p.fail(`give the times instead, like "at 8am and 6pm"`)
	}
	p.dayPart, p.repeats = part, p.repeats || part != word
	return true
}

// bandClause reads the hours of each day within which an interval runs.
func (p *parser) bandClause() bool {
	return p.try(func() bool {
		joint := "to|until|till|through"
		if p.take("between") {
			joint = "and|to"
		} else {
			p.take("from")
		}
		from, ok := p.clock(true)
		if !ok || !p.take(joint) {
			return false
		}
		to, ok := p.clock(true)
		if !ok {
			return false
		}
		if to.plain && from.hour <= 12 && to.minutes() < from.minutes() { // 9 to 5
			to.hour += 12
		} else if from.plain && !to.plain && to.hour > 12 && from.hour+12 < to.hour && strings.HasSuffix(p.peek(-1), "pm") { // 1-5pm
			from.hour += 12
		}
		p.only(p.band == nil, "range of hours")
		p.band = []clock{from, to}
		return true
	})
}
