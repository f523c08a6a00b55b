# A handler between a traffic source and a sink, with no host. The links are fast, so that they do not set the pace.
description: A traffic source sends to a sink through a handler

params:
  image: {type: path, description: The handler image}
  handler: {description: The handler's name}

nodes:
  switch0: {model: active_switch, handlers: [$image]}
  source0: {model: traffic_source, to: sink0, handler: $handler, save_messages: sent.txt}
  sink0: {model: traffic_sink, save_messages: sent.txt}

links:
  - {between: [source0, switch0], bandwidth: 800 Gb/s, credits: 256}
  - {between: [sink0, switch0], bandwidth: 800 Gb/s, credits: 256}
