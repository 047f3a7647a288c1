-- A NULL amount drops out of every sum without a trace.
select *
from {{ ref('revenue_by_content') }}
where allocated_dollars is null or commission_dollars is null
