with monthly as (

    select * from {{ ref('net_billings') }}

)

select
    strftime(billing_month, '%B %Y') as closing_month,
    sum(net_billed) as net_billed
from monthly
group by closing_month
