with monthly as (

    select * from {{ ref('monthly_refunds') }}

)

select
    year(requested_in) as refund_year,
    sum(refunded) as refunded,
    sum(unsettled) as unsettled
from monthly
group by refund_year
