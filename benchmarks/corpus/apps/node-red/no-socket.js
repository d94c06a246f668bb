// The corpus proxy carries no websockets, so the editor would cover its tabs with "Lost connection to server".
// The socket brings only debug output, node status and news of other people's deploys, which no flow checks.
RED.comms.connect = () => {};
