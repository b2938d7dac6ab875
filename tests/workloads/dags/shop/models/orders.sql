{{ config(materialized='table') }}
select 20 as amount union all select 22
