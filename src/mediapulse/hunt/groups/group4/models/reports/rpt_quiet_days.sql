with runs as (

    select * from {{ ref('billing_runs') }}

)

select
    strftime(issued_on, '%B %Y') as billing_month,
    count(*) filter (where is_quiet) as quiet_days,
    count(*) filter (where is_rated) as rated_days
from runs
group by billing_month
