SELECT '{{ dag.dag_id }}';
