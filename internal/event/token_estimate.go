package event

import "math"

// EstimateTokens returns the SDKs' estimate: one token for every 3.5 bytes, rounded up.
func EstimateTokens(byteCount int) int64 { return min((2*int64(byteCount)+6)/7, math.MaxInt32) }
