package main

import (
	"testing"

	"hermes/cmd/internal/cmdtest"
)

func TestScripts(t *testing.T) { cmdtest.Scripts(t, "learn") }

func TestPage(t *testing.T) { cmdtest.Scripts(t, "page") }
