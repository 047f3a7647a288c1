with daily as (

    select * from {{ ref('daily_billing') }}

)

select
    strftime(revenue_date, '%B') as billing_month,
    sum(billed) as billed,
    sum(campaigns) as billed_days
from daily
group by billing_month
