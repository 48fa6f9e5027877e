// Package logsampler rate-limits log messages, so that an error that affects every event is not logged for each one.
package logsampler

import (
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
)

// NewLogger returns a logger that writes each message at most once per minute. It omits stack traces, because these
// errors are operational and do not indicate a bug.
func NewLogger(logger *zap.Logger) *zap.Logger {
	return logger.WithOptions(zap.AddStacktrace(zapcore.FatalLevel), zap.WrapCore(func(core zapcore.Core) zapcore.Core {
		return zapcore.NewSamplerWithOptions(core, time.Minute, 1, 0)
	}))
}
