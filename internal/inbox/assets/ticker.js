// A hidden tab's timers may fire only once a minute; a worker's are left alone.
setInterval(() => postMessage(null), 500);
