// The second part of /embed.js: the functions for a chat surface of the host's own.

// By gate id. On a first turn a gate arrives before the caller has been given the session's id.
const waitingGates = new Map();
// The content of files that were too large to come inside their event.
const fetchedFiles = new WeakMap();

async function* eventsOf(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  // Joined only once a line is whole, since a file's line comes in many pieces.
  let pieces = [];
  try {
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      const [first, ...others] = read.value.split("\n");
      pieces.push(first);
      for (const next of others) {
        const line = pieces.join("");
        pieces = [next];
        if (line.startsWith("data: ")) yield JSON.parse(line.slice(6));
      }
    }
  } finally {
    reader.cancel().catch(() => {});
  }
}

// A fault in the host's callback is reported as its own, and does not end the turn.
function tell(callbacks, name, ...values) {
  try {
    callbacks[name]?.(...values);
  } catch (error) {
    reportError(error);
  }
}

async function relay(event, callbacks, ended) {
  switch (event.type) {
    case "turn_start":
      return tell(callbacks, "onTurnStart", event.session_id, event.turn_number);
    case "thinking":
      return tell(callbacks, "onThinking", event.message, event.iteration);
    case "content":
      return tell(callbacks, "onChunk", event.text);
    case "tool_call":
      return tell(callbacks, "onToolCall", event.name, event.arguments, event.tool_call_id);
    case "tool_result":
      return tell(callbacks, "onToolResult", event.name, event.result);
    case "chart":
      return tell(callbacks, "onChart", event.chart);
    case "choices":
      return tell(callbacks, "onChoices", event.choices);
    case "file":
      if (callbacks.onFile && event.file_data === null) {
        fetchedFiles.set(event, await (await callSteward(event.url, { signal: callbacks.signal })).blob());
      }
      return tell(callbacks, "onFile", event);
    case "confirmation":
      waitingGates.set(event.gate_id, { sessionId: event.session_id, ended });
      return tell(callbacks, "onConfirmation", event);
    case "error":
      throw failure(event.message, 200, "turn_failed");
  }
}

// Resolves with the session's id once the turn has ended, however it ended. It rejects only where there is no onError.
window.aiChatStream = (message, sessionId, callbacks = {}) => {
  const { signal } = callbacks;
  const run = async () => {
    let last;
    try {
      const body = { message, session_id: sessionId, stream: true };
      for await (const event of eventsOf(await callSteward("/ai/v1/chat", { body, signal }))) {
        [sessionId, last] = [event.session_id ?? sessionId, event];
        signal?.throwIfAborted();
        await relay(event, callbacks, ended);
      }
      // A turn that pauses at a gate has no "done", and its caller needs the session's id all the same.
      if (!["done", "confirmation"].includes(last?.type)) throw failure("The connection broke before the reply ended.");
      tell(callbacks, "onDone", sessionId, Boolean(last.stopped));
    } catch (error) {
      if (signal?.aborted) {
        if (last) await stopTurn(sessionId);
        tell(callbacks, "onDone", sessionId, true);
      } else if (callbacks.onError) tell(callbacks, "onError", error);
      else throw error;
    }
  };
  const ended = run().then(() => sessionId);
  return ended;
};

// The server would otherwise learn of it only on its next write, and a silent model would keep the session busy.
function stopTurn(sessionId) {
  return callSteward(`/ai/v1/sessions/${encodeURIComponent(sessionId)}/stop`, { body: {} }).catch(reportError);
}

// The rest of a turn comes as one reply. These are the events that a stream would have had.
function* eventsIn(reply) {
  for (const call of reply.tool_calls ?? []) {
    yield { ...call, type: "tool_call" };
    yield { ...call, type: "tool_result" };
  }
  for (const file of reply.files ?? []) yield { ...file, type: "file" };
  if (reply.response) yield { type: "content", text: reply.response };
  if (reply.choices) yield { type: "choices", choices: reply.choices };
  const gate = reply.confirmation;
  if (gate) yield { ...gate, type: "confirmation", session_id: reply.session_id, prompt_message: gate.prompt };
}

async function answerGate(approved, gateId, sessionId, callbacks = {}) {
  const waiting = waitingGates.get(gateId);
  // The session is busy until the stream that brought the gate has ended.
  await waiting?.ended?.catch(() => {});
  const body = { gate_id: gateId, session_id: waiting?.sessionId ?? sessionId, approved };
  const reply = await (await callSteward("/ai/v1/loop/confirm", { body })).json();
  for (const event of eventsIn(reply)) await relay(event, callbacks);
  if (reply.error) tell(callbacks, "onError", failure(reply.error, 200, "turn_failed"));
  else tell(callbacks, "onDone", reply.session_id, false);
  return reply;
}

window.aiConfirmAction = (gateId, sessionId, callbacks) => answerGate(true, gateId, sessionId, callbacks);
window.aiRejectAction = (gateId, sessionId, callbacks) => answerGate(false, gateId, sessionId, callbacks);

window.createFileFromEvent = (event) => {
  const { filename, mime_type: mimeType, file_data: data } = event;
  if (typeof data !== "string" && !fetchedFiles.has(event)) throw failure("Pass the very event that onFile was given.");
  const blob = fetchedFiles.get(event) ?? new Blob([Uint8Array.from(atob(data), (each) => each.charCodeAt(0))], { type: mimeType });
  return { url: URL.createObjectURL(blob), filename, size: blob.size, mimeType, blob };
};
