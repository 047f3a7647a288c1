with invoices as (

    select * from {{ ref('stg_billing__invoices') }}

)

select
    issued_on,
    count(*) as invoices,
    round(count(paid_on) / count(*), 4) as paid_share
from invoices
group by issued_on
