//go:build !linux

package search

func populate[T ~uint32 | ~float32]([]T) {}
