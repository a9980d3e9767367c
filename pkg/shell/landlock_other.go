//go:build !linux

package shell

import "errors"

var errNoLandlock = errors.New("it needs Linux's Landlock; use a container back end instead")

func landlockReady() error { return errNoLandlock }

func (confinement) enter() error { return errNoLandlock }
