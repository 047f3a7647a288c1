with monthly as (

    select * from {{ ref('monthly_billings') }}

)

select
    year(billing_month) || ' Q' || quarter(billing_month) as billing_quarter,
    sum(invoices) as invoices,
    sum(billed) as billed,
    sum(billed - refunded) as kept
from monthly
group by billing_quarter
