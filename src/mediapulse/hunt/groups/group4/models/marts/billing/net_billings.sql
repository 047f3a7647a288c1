with monthly as (

    select * from {{ ref('monthly_billings') }}

)

select
    billing_month,
    billed - refunded as net_billed
from monthly
