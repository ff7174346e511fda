// A chat surface made from aiChatStream.

const [form, stop, said] = ["ask", "stop", "said"].map((id) => document.getElementById(id));
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const line = (text, className = "") => said.appendChild(make("p", { textContent: text, className }));

let sessionId = null;

function callbacks() {
  let reply;
  return {
    onChunk: (text) => (reply ??= line("")).append(text),
    onToolResult: (name, result) => line(`${name}: ${result.success ? `${result.total} in all` : result.error}`),
    onChoices: (choices) => choices.forEach(({ number, label }) => line(`${number}. ${label}`)),
    onFile(event) {
      const { url, filename } = createFileFromEvent(event);
      line("").append(make("a", { href: url, download: filename, textContent: filename }));
    },
    onConfirmation(gate) {
      const asked = line(`${gate.prompt_message} `);
      const answer = (act) => () => {
        asked.textContent = gate.prompt_message;
        act(gate.gate_id, sessionId, callbacks()).catch((error) => line(error.message));
      };
      asked.append(make("button", { textContent: "Approve", onclick: answer(aiConfirmAction) }), " ");
      asked.append(make("button", { textContent: "Reject", onclick: answer(aiRejectAction) }));
    },
    onError: (error) => line(error.message),
    onDone(id, stopped) {
      sessionId = id;
      if (stopped) line("Stopped.");
    },
  };
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (!stop.disabled) return;
  const [question, turn] = [form.question.value, new AbortController()];
  line(question, "mine");
  form.reset();
  [stop.disabled, stop.onclick] = [false, () => turn.abort()];
  await aiChatStream(question, sessionId, { ...callbacks(), signal: turn.signal });
  stop.disabled = true;
});
