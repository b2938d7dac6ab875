---
broker_follows: "{{ broker_plan.is_one_of_several and broker_plan.election is none }}"
