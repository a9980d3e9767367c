package main

import (
	"testing"

	"hermes/cmd/internal/cmdtest"
)

func TestReach(t *testing.T) {
	cmdtest.Scripts(t, "reach", commands, cmdtest.Commands{"site": cmdtest.Site})
}
