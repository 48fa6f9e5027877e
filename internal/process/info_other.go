//go:build !linux && !darwin && !windows

package process

import "errors"

func readProcessInfo(int) (processInfo, error) { return processInfo{}, errors.ErrUnsupported }

func readBootID() string { return "" }
