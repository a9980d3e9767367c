package server

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/coder/acp-go-sdk"

	"hermes/pkg/home"
	"hermes/pkg/runner"
)

const (
	modeWork = "work"
	modePlan = "plan"

	serverEffort = "default" // none has been chosen, so it is left to the model's server
)

var (
	modes = []acp.SessionMode{
		{Id: modeWork, Name: "Work", Description: new("Edit files and run commands")},
		{Id: modePlan, Name: "Plan", Description: new("Read and propose, but change nothing")},
	}
	efforts = []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}
)

// choices are what the user sets in the editor's menus.
type choices struct{ mode, model, effort string }

func choicesOf(s *runner.Session) choices {
	c := choices{mode: modeWork, model: s.Model(), effort: cmp.Or(s.Effort(), serverEffort)}
	if s.Planning() {
		c.mode = modePlan
	}
	return c
}

// options keep the choices until the next turn takes them up, so that the menus work during a turn.
type options struct {
	mu     sync.Mutex
	chosen choices
	models []string
}

func newOptions(h *home.Home, current choices) *options {
	models := []string{current.model}
	for _, name := range append([]string{h.Settings.Model}, slices.Sorted(maps.Keys(h.Settings.Aliases))...) {
		if name != "" && !slices.Contains(models, name) {
			models = append(models, name)
		}
	}
	return &options{chosen: current, models: models}
}

func (o *options) current() choices {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.chosen
}

func (o *options) modes() *acp.SessionModeState {
	return &acp.SessionModeState{AvailableModes: modes, CurrentModeId: acp.SessionModeId(o.current().mode)}
}

// list has the mode too: an editor that knows options passes over modes.
func (o *options) list() []acp.SessionConfigOption {
	o.mu.Lock()
	defer o.mu.Unlock()
	var modeItems []acp.SessionConfigSelectOption
	for _, m := range modes {
		modeItems = append(modeItems, acp.SessionConfigSelectOption{Value: acp.SessionConfigValueId(m.Id), Name: m.Name, Description: m.Description})
	}
	return []acp.SessionConfigOption{
		menu("mode", "Mode", acp.SessionConfigOptionCategoryMode, o.chosen.mode, modeItems),
		menu("model", "Model", acp.SessionConfigOptionCategoryModel, o.chosen.model, items(o.models, o.chosen.model)),
		menu("effort", "Effort", acp.SessionConfigOptionCategoryThoughtLevel, o.chosen.effort, items(efforts, o.chosen.effort)),
	}
}

func items(values []string, current string) (all []acp.SessionConfigSelectOption) {
	if !slices.Contains(values, current) {
		values = append([]string{current}, values...)
	}
	for _, v := range values {
		all = append(all, acp.SessionConfigSelectOption{Value: acp.SessionConfigValueId(v), Name: v})
	}
	return all
}

func menu(id acp.SessionConfigId, name string, category acp.SessionConfigOptionCategory, current string, items acp.SessionConfigSelectOptionsUngrouped) acp.SessionConfigOption {
	return acp.SessionConfigOption{Select: &acp.SessionConfigOptionSelect{
		Type: "select", Id: id, Name: name, Category: &category,
		CurrentValue: acp.SessionConfigValueId(current), Options: acp.SessionConfigSelectOptions{Ungrouped: &items},
	}}
}

// set takes any model, since the menu cannot list all that there are.
func (o *options) set(id acp.SessionConfigId, value string) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	switch {
	case id == "mode" && (value == modeWork || value == modePlan):
		o.chosen.mode = value
	case id == "model" && value != "":
		o.chosen.model = value
	case id == "effort" && (slices.Contains(efforts, value) || value == o.chosen.effort):
		o.chosen.effort = value
	default:
		return invalid("%q is no choice for %q", value, id)
	}
	return nil
}

// SetSessionMode takes effect with the next prompt.
func (s *server) SetSessionMode(_ context.Context, req acp.SetSessionModeRequest) (acp.SetSessionModeResponse, error) {
	_, err := s.choose(req.SessionId, "mode", string(req.ModeId))
	return acp.SetSessionModeResponse{}, err
}

// SetSessionConfigOption takes effect with the next prompt.
func (s *server) SetSessionConfigOption(_ context.Context, req acp.SetSessionConfigOptionRequest) (acp.SetSessionConfigOptionResponse, error) {
	if req.ValueId == nil {
		return acp.SetSessionConfigOptionResponse{}, invalid("no option is a switch")
	}
	all, err := s.choose(req.ValueId.SessionId, req.ValueId.ConfigId, string(req.ValueId.Value))
	return acp.SetSessionConfigOptionResponse{ConfigOptions: all}, err
}

func (s *server) choose(session acp.SessionId, option acp.SessionConfigId, value string) ([]acp.SessionConfigOption, error) {
	c, err := s.find(session)
	if err != nil {
		return nil, err
	}
	if err := c.choose(option, value); err != nil {
		return nil, err
	}
	return c.options.list(), nil
}

// choose tells the editor of the change in both forms, since it may show either.
func (c *conversation) choose(option acp.SessionConfigId, value string) error {
	if err := c.options.set(option, value); err != nil {
		return err
	}
	if option == "mode" {
		c.view.send(acp.SessionUpdate{CurrentModeUpdate: &acp.SessionCurrentModeUpdate{CurrentModeId: acp.SessionModeId(value)}})
	}
	c.view.send(acp.SessionUpdate{ConfigOptionUpdate: &acp.SessionConfigOptionUpdate{ConfigOptions: c.options.list()}})
	return nil
}

func (c *conversation) applyChoices(ctx context.Context) error {
	chosen := c.options.current()
	c.session.SetPlanning(chosen.mode == modePlan)
	if chosen.model != c.applied.model {
		if err := c.session.SetModel(ctx, chosen.model); err != nil {
			return err
		}
		c.applied.model = chosen.model
	}
	if chosen.effort != c.applied.effort {
		if err := c.session.SetEffort(chosen.effort); err != nil {
			return err
		}
	}
	c.applied = chosen
	return nil
}
