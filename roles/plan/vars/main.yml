---
# A host that did not answer once is not waited for again.
plan_unleased: "{{ plan_lease.results | default([]) | selectattr('away', 'defined') | map(attribute='item') }}"
plan_unsurveyed: "{{ plan_facts | default({}) | dict2items | rejectattr('value') | map(attribute='key') }}"
plan_answering: "{{ plan_input.keepers | reject('in', plan_unleased + plan_unsurveyed) }}"
