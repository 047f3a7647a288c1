with daily as (

    select * from {{ ref('daily_billings') }}

)

select
    dayname(issued_on) as day_name,
    count(*) as days,
    sum(invoices) as invoices,
    count(paid_share) as days_with_a_share
from daily
group by day_name
