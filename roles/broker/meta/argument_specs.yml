---
argument_specs:
  main:
    short_description: Run Redis or RabbitMQ
    options:
      broker_plan:
        description: What plan/roles.py has worked out for this host.
        type: dict
        required: true
        options:
          engine: {type: str, description: Which of the two.}
          is_one_of_several: {type: bool, description: Whether Redis runs on only one of several hosts.}
          election: {type: dict, description: How that is chosen where they are not the database's hosts.}
          port: {type: int, description: Where it listens.}
          tls: {type: str, description: A key and its certificate.}
          password_hash: {type: str, description: For Redis.}
          redis_conf: {type: str, description: The part that every cluster has.}
          rabbitmq: {type: dict, description: Its definitions and its timeout.}
          replaced: {type: dict, description: For the entry point retire.}
  retire:
    short_description: Stop an engine that was replaced
    options:
      broker_replaced: {type: dict, required: true, description: Each one's unit with its certificate file.}
