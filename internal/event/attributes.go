package event

// Attribute names on an event's span and log record.
const (
	AttrEventID      = "agentcat.event.id"
	AttrEventType    = "agentcat.event.type"
	AttrProjectID    = "agentcat.project.id"
	AttrUserIntent   = "agentcat.user_intent"
	AttrResourceName = "agentcat.resource.name"
	AttrSDKLanguage  = "agentcat.sdk_language"
	AttrIsError      = "agentcat.is_error"
	AttrDuration     = "agentcat.duration"
	AttrInputTokens  = "agentcat.input_tokens"  //nolint:gosec // a count of tokens
	AttrOutputTokens = "agentcat.output_tokens" //nolint:gosec // a count of tokens
	// AttrEstimatedTokens is "input", "output" or "input,output": the token counts that the event lacked, and that were
	// estimated from its payloads.
	AttrEstimatedTokens = "agentcat.estimated_tokens" //nolint:gosec // a count of tokens
	// AttrReportedBySDK is "true" on a call that an AgentCat SDK in the server reports as well.
	AttrReportedBySDK = "agentcat.reported_by_sdk"
	// AttrDuplicate is "true" on such a call if the SDK's events arrive at this collector. Counts must omit it.
	AttrDuplicate = "agentcat.duplicate"
	AttrTagPrefix = "agentcat.tag."
	// AttrOTLPOnly is true on an event that the agentcat exporter must skip.
	AttrOTLPOnly = "agentcat.otlp_only"

	AttrSessionID     = "session.id"
	AttrUserID        = "user.id"
	AttrUserName      = "user.name"
	AttrClientName    = "mcp.client.name"
	AttrClientVersion = "mcp.client.version"

	// AttrReportedServerName is the name that the server gave itself, which AttrServerName may override.
	AttrReportedServerName = "mcp.server.name"
	// AttrResponseSize is the size in bytes of a response that was too large to record whole.
	AttrResponseSize = "mcp.response.size"
	// AttrRunID is shared by the events of all wrappers that one client process started.
	AttrRunID = "mcp.run.id"
	// AttrOutputStream is "stderr" or "stdout" on an event of type TypeOutput.
	AttrOutputStream = "log.iostream"

	// AttrGuardRules lists the guard rules that an event violates, joined by commas.
	AttrGuardRules = "mcp_guard.rules"
	// AttrDecisionAction and AttrDecisionReason describe an event of type TypeDecision.
	AttrDecisionAction = "mcp_guard.decision.action"
	AttrDecisionReason = "mcp_guard.decision.reason"
	// AttrUntruncatedGuardRules is AttrGuardRules for a result before its truncation. The observer sets it, and the
	// mcp_guard processor consumes it.
	AttrUntruncatedGuardRules = "mcp_guard.untruncated_rules"

	// AttrRedactRules lists the redaction rules that fired, joined by commas.
	AttrRedactRules = "redact.rules"
	// AttrRequestSecrets and AttrResultSecrets list the keyed fingerprints of the secrets in the request, and in the
	// result or error: 16 hex digits each, joined by commas.
	AttrRequestSecrets = "redact.secrets.request"
	AttrResultSecrets  = "redact.secrets.result"
	// AttrRedactCounts lists the markers that mcptap wrote, as "rule=count" joined by commas. The redact processor
	// counts and removes it.
	AttrRedactCounts = "redact.counts"
	// AttrRedactPending is true on a span or finding that may repeat a secret of its event's payload. The redact
	// processor removes it.
	AttrRedactPending = "redact.pending"
	// AttrFindingID identifies a guard finding.
	AttrFindingID = "mcp_guard.id"

	// Resource attributes that identify the server.
	AttrServerName    = "service.name"
	AttrServerVersion = "service.version"

	// Attributes of the OpenTelemetry MCP semantic conventions.
	AttrMethod          = "mcp.method.name"
	AttrToolName        = "gen_ai.tool.name"
	AttrPromptName      = "gen_ai.prompt.name"
	AttrResourceURI     = "mcp.resource.uri"
	AttrOperation       = "gen_ai.operation.name"
	AttrRequestID       = "jsonrpc.request.id"
	AttrMCPSessionID    = "mcp.session.id"
	AttrProtocolVersion = "mcp.protocol.version"
	AttrTransport       = "network.transport"
	AttrProtocolName    = "network.protocol.name"
	AttrErrorType       = "error.type"
	AttrStatusCode      = "rpc.status_code"
	// AttrLegacyStatusCode is AttrStatusCode up to version 1.41 of the conventions.
	AttrLegacyStatusCode = "rpc.response.status_code"

	// Copies of the payload. They are set on spans only, and only if enabled in the receiver's configuration.
	AttrArguments       = "gen_ai.tool.call.arguments"
	AttrResult          = "gen_ai.tool.call.result"
	AttrPromptVariables = "gen_ai.prompt.variables"
)
