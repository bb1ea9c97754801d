// A wrong password leaves a POST in the history, and Back from the target would offer to send it again.
// Replacing the entry makes it a plain visit.

history.replaceState(null, "");
